def try_edge_cases(*args):
    pass
