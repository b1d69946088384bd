"""Reading what users pass: ragged data, constraints, span schemes and arcs."""
