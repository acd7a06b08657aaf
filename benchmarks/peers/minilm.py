"""MiniLM on onnxruntime: the yardstick for embedding, and, when run, M3's embedding server."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers
from huggingface_hub import hf_hub_download

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"


def model_file(name: str) -> Path:
    return Path(hf_hub_download(MODEL, name, revision=REVISION))


class MiniLM:
    """The int8 file, one text on one thread, which is its fastest use of a core."""

    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        weights = str(model_file("onnx/model_quantized.onnx"))
        self.session = onnxruntime.InferenceSession(weights, options)
        self.tokenizer = tokenizers.Tokenizer.from_file(
            str(model_file("tokenizer.json"))
        )
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(256)

    def embed(self, text: str) -> list[float]:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector = self.session.run(None, inputs)[0][0].mean(axis=0)
        return list((vector / np.linalg.norm(vector)).tolist())


def serve() -> None:
    """Answers OpenAI-style requests on a free loopback port, whose URL it prints."""
    model = MiniLM()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            self.reply({"status": "ok", "data": [{"id": "minilm-embed"}]})

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "input" not in request:
                self.send_error(404, "this server only embeds")
                return
            texts = (
                request["input"]
                if isinstance(request["input"], list)
                else [request["input"]]
            )
            self.reply(
                {
                    "data": [
                        {"index": at, "embedding": model.embed(text)}
                        for at, text in enumerate(texts)
                    ]
                }
            )

        def reply(self, value: object) -> None:
            body = json.dumps(value).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    serve()
