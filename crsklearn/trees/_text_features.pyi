TEXT_COLUMNS: tuple[str, ...]
