"""ONNX Runtime and OpenVINO, which score an exported model. This imports no PyTorch, so that scripts start fast."""

import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

Score = Callable[[Any], Any]

# OpenVINO's default is bfloat16 where the processor has it, and otherwise float32.
OPENVINO = {"openvino_float32": "model.xml", "openvino": "model.xml", "openvino_int8": "int8.xml"}
RUNTIMES = ["onnxruntime", *OPENVINO]


def convert_for_openvino(folder: Path, examples: Iterable[Any] | None) -> None:
    """Converts model.onnx, and with examples of its input also calibrates an int8 form."""
    import openvino

    model = openvino.Core().read_model(folder / "model.onnx")
    openvino.save_model(model, folder / "model.xml", compress_to_fp16=False)
    if examples is not None:
        with redirect_stdout(sys.stderr):  # it reports its progress
            import nncf

            quantised = nncf.quantize(model, nncf.Dataset(list(examples)), model_type=nncf.ModelType.TRANSFORMER)
        openvino.save_model(quantised, folder / "int8.xml", compress_to_fp16=False)


def open_runtime(name: str, folder: Path, threads: int) -> Score:
    if name == "onnxruntime":
        import onnxruntime

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(folder / "model.onnx", settings)
        return lambda x: session.run(None, {"x": x})[0]

    import openvino

    config = {"INFERENCE_NUM_THREADS": threads, "PERFORMANCE_HINT": "LATENCY", "CPU_DENORMALS_OPTIMIZATION": True}
    if name == "openvino_float32":
        config["INFERENCE_PRECISION_HINT"] = "f32"
    request = openvino.Core().compile_model(folder / OPENVINO[name], "CPU", config).create_infer_request()
    return lambda x: request.infer([x], share_inputs=True)[0]
