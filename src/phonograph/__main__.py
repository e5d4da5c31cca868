"""`python -m phonograph`, which is also how `torchrun` starts a training."""

from phonograph.cli import main

if __name__ == "__main__":
    main()
