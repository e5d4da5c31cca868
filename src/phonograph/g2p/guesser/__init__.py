"""The trained model that guesses the phones of words that no dictionary lists."""
