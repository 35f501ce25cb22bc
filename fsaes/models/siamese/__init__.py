"""The methods of Kadaba and John: Siamese losses, saliency augmentation, BiLSTM and transfer."""
