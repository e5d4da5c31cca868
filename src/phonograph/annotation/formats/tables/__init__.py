"""Tables of timed text: what their columns hold, and how their times are counted."""
