"""From a path to the words, confidences and untranscribed stretches that users see."""
