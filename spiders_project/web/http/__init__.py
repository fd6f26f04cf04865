"""HTTP messages as browsers read them, and the verdict that they give."""
