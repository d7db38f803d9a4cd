"""The lexical channel: a linear model of a text's words, whose logits join the network's."""
