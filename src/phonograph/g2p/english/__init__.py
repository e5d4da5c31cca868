"""What only English needs: acronyms, inflections, disfluencies and homographs."""
