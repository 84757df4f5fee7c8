"""How a fitted model fares on texts unlike its test rows."""
