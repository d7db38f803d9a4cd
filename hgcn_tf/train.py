"""`python -m hgcn_tf.train`"""

from hgcn_tf.presets import HGCN
from mltc_tf.training.command import main

if __name__ == "__main__":
    main(HGCN)
