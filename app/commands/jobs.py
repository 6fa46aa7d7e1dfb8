def jobs() -> None:
    raise NotImplementedError
