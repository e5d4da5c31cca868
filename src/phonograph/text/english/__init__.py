"""How English tokens are read aloud: numbers, dates, money, units and abbreviations."""
