"""The method of Bexte, Horbach and Zesch: tune S-BERT on pairs, and score by nearest references."""
