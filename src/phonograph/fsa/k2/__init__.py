"""What k2's training and decoding scripts call, as a face over the searches. `phonograph.fsa` exports its names."""
