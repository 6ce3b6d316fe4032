"""The decoders. Each `Decoder` in a module here enters the table."""
