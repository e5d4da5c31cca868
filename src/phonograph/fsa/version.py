"""What icefall logs of `k2.version`. It says that phonograph stands in for k2."""

from importlib.metadata import PackageNotFoundError, version

try:
    __version__ = version("phonograph")
except PackageNotFoundError:
    __version__ = "unknown"

__build_type__ = "phonograph"
__git_sha1__ = __git_date__ = "unknown"
