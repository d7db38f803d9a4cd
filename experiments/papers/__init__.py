"""The tables, figures and claims of both papers, declared, and the runner that fills them in."""
