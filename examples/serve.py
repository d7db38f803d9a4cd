"""Serves an exported model over HTTP, with TensorFlow and tensorflow-text alone.

python serve.py EXPORT_FOLDER PORT
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the tokenizer's ops)

model = tf.saved_model.load(sys.argv[1])


def classify(texts: list[str]) -> list[dict[str, float]]:
    found = model.signatures["serving_default"](text=tf.constant(texts, tf.string, [len(texts)]))
    labels, scores, predicted = (found[key].numpy() for key in ("labels", "scores", "predicted"))
    return [
        {name.decode(): float(score) for name, score in zip(names[kept], row[kept], strict=True)}
        for names, row, kept in zip(labels, scores, predicted, strict=True)
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not isinstance(body["texts"], list):
                raise TypeError
            answer = json.dumps(classify(body["texts"])).encode()
        except (KeyError, TypeError, ValueError):
            self.send_error(400, 'Send {"texts": ["..."]}')
            return
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(answer)


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler)
print(f"Listening on port {server.server_port}", flush=True)
server.serve_forever()
