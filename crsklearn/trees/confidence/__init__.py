"""How sure a conversion is of each value, and which values it withholds."""
