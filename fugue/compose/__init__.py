"""Writing music: every task fills the free cells of a canvas."""
