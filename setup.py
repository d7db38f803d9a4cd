from pathlib import Path

from setuptools import find_packages, setup

# A top-level `datasets` package would shadow Hugging Face's, so the cards install inside ours.
CARDS = "mltc_tf._datasets"
CARD_PACKAGES = [f"{CARDS}.{card.parent.name}" for card in Path("datasets").glob("*/card.toml")]

setup(
    name="mltc-tf",
    version="0.4.0",
    description="Multi-label text classification with label graphs, on TensorFlow and Keras",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    packages=[
        *find_packages(include=["mltc_tf*", "magnet_tf*", "hgcn_tf*"]),
        CARDS,
        *CARD_PACKAGES,
    ],
    package_dir={CARDS: "datasets"},
    package_data={"": ["py.typed", "*.toml", "*.jsonl"], "mltc_tf": ["templates/*"]},
    install_requires=[
        "absl-py>=2.1,<3",
        "chardet>=7.8,<8",
        "filelock>=3.13,<5",
        "huggingface-hub>=0.34,<1",
        "ijson>=3.3,<4",
        "jinja2>=3.1,<4",
        "keras>=3.16,<4",
        "matplotlib>=3.9,<4",
        "numpy>=2,<3",
        "openpyxl>=3.1,<4",
        "platformdirs>=4,<5",
        "pooch>=1.8,<2",
        "py3langid>=0.4,<0.5",
        "pyarrow>=17,<30",
        "safetensors>=0.5,<1",
        "scikit-learn>=1.6,<2",
        "scipy>=1.15,<2",
        "tensorboard>=2.21,<3",
        "tensorflow>=2.21,<2.22",
        "tensorflow-text>=2.21,<2.22",
        "tf-keras>=2.21,<2.22",
        "tqdm>=4.66,<5",
        "transformers>=4.57.6,<5",  # version 5 has no TensorFlow models
    ],
    extras_require={
        "dev": [
            "build>=1.2,<2",
            "datasets>=3,<6",
            "gensim>=4.4,<5",
            "hypothesis>=6.100,<7",
            "jax>=0.6,<1",  # a second Keras backend, on which the graph layers are tested
            "mypy>=1.15,<3",
            "pandas>=2.2,<4",
            "playwright>=1.50,<2",
            "pytest>=8,<10",
            "ruff>=0.12,<1",
            "setuptools>=70,<100",  # builds the wheel in a test
        ],
        "gpu": ["tensorflow[and-cuda]>=2.21,<2.22"],
        "papers": ["gensim>=4.4,<5"],  # trains word2vec for the baselines
        "bench": [  # the peers
            "accelerate>=1.2,<2",
            "fasttext>=0.9.3,<0.10",
            "onnx>=1.17,<2",
            "onnxruntime>=1.20,<2",
            "torch>=2.9,<3",
        ],
    },
    entry_points={
        "mltc_tf.architectures": [
            "magnet = magnet_tf.presets:MAGNET",
            "hgcn = hgcn_tf.presets:HGCN",
        ]
    },
)
