"""`python -m magnet_tf.train`"""

from magnet_tf.presets import MAGNET
from mltc_tf.training.command import main

if __name__ == "__main__":
    main(MAGNET)
