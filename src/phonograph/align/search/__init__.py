"""The best path of a few words through a few seconds of scores."""
