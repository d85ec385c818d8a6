"""Our own small policy, made to train on two CPU cores."""
