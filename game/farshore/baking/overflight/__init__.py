"""The making of a built-up cell's impostors from its model. Start reading at `flight.bake_impostors`."""
