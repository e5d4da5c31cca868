import os
import subprocess
import sys

PROGRAM = """
import os, sys
import phonograph
assert "onnxruntime" not in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
print(phonograph.Pronouncer().pronounce("zorblefex")[0].guessed, "onnxruntime" in sys.modules)
"""


def test_running_a_network_leaves_no_device_id_for_telemetry(tmp_path):
    # ONNX Runtime also keeps quiet where it finds the variables of a CI service, so none is passed on.
    environment = {"HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True) == "True True\n"
    assert list(tmp_path.iterdir()) == []
