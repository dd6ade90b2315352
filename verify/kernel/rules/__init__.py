"""The rules of inference, one module or package per field. Only a function in here can be a rule."""
