"""What people type into a transcript besides its words: names, time stamps and transcribers' marks."""
