"""The acoustic network, defined once, in torch. Aligning runs its ONNX export."""

from torch import Tensor, nn

from phonograph.models.native.folder import STRIDE, Shape


def _convolution(inputs: int, outputs: int, frames: int, dilation: int = 1) -> nn.Conv2d:
    # A 2-D convolution of height 1 can run channels-last, which CPUs and GPUs both prefer.
    return nn.Conv2d(inputs, outputs, (1, frames), padding=(0, frames // 2 * dilation), dilation=(1, dilation))


class Residual(nn.Module):
    """Adds to each frame what it learns from two neighbours."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.convolution = _convolution(width, width, 3, dilation)

    def forward(self, frames: Tensor) -> Tensor:
        return frames + self.convolution(frames).relu()


class Network(nn.Module):
    """A narrow path at the frame rate finds the edges; a wide one at a quarter of it hears which phones they part."""

    def __init__(self, bands: int, tokens: int, shape: Shape) -> None:
        super().__init__()
        narrow, wide, dilations = shape
        self.front = nn.Sequential(_convolution(bands, narrow, 5), nn.ReLU(), Residual(narrow, 1))
        self.wide = nn.Sequential(
            nn.Conv2d(narrow, wide, (1, STRIDE), stride=(1, STRIDE)),
            *(Residual(wide, dilation) for dilation in dilations),
            _convolution(wide, narrow * STRIDE, 1),
        )
        self.back = nn.Sequential(Residual(narrow, 2), _convolution(narrow, tokens, 1))

    def forward(self, features: Tensor) -> Tensor:
        """Map frames x bands, a multiple of `STRIDE` frames, to frames x tokens of unnormalised scores."""
        narrow = self.front(features[None, None].permute(0, 3, 1, 2))
        # Each frame of the wide path gives `STRIDE` narrow ones.
        context = self.wide(narrow).permute(0, 2, 3, 1).reshape(1, 1, -1, narrow.shape[1]).permute(0, 3, 1, 2)
        return self.back(narrow + context).permute(0, 2, 3, 1)[0, 0]

    def favour(self, token: int, score: float) -> None:
        """Set the score that a token starts from."""
        self.back.get_parameter("1.bias").data[token] = score

    def select_tokens(self, tokens: Tensor, handicaps: Tensor) -> None:
        """Make the outputs copies of these present ones, each with its handicap taken off."""
        weight, bias = (self.back.get_parameter(name).data[tokens] for name in ("1.weight", "1.bias"))
        self.back[1] = _convolution(weight.shape[1], len(tokens), 1)
        self.back[1].load_state_dict({"weight": weight, "bias": bias - handicaps})
