"""The methods of Kadaba and John. Each has a file, and scorer.py puts them together.

network.py   the shared-weight network and its BiLSTM head, on the frozen layers of backbone.py
losses.py    cross-entropy, contrastive, triplet and entropy
training.py  the training loop
augment.py   copies with synonyms. Lesson 04's three steps are saliency.py, synonyms.py, meaning.py
transfer.py  carrying trained layers to another prompt
"""
