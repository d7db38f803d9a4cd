"""What HGCN's paper measures beyond a score, by architecture and dataset."""

TOP_K = {"hgcn": {"semeval": 2, "ren_cecps": 1, "rcv1": 3}}  # its Table 4
FIGURE_LABELS = {  # its Figure 4
    "rcv1": ("GCAT", "GPOL", "C15", "C17", "C181", "C311", "E131", "M14", "MCAT"),
}
EXAMPLES = {  # our own sentences in the manner of its Figure 2, whose texts may not be passed on
    "semeval": "nothing went wrong today and yet i keep wanting to cry",
    "ren_cecps": "雨下了一整天，屋里又暗又冷，我心里很难过。",
}
