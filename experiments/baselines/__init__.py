"""The methods that the papers compare themselves with, and the controls that they lack."""
