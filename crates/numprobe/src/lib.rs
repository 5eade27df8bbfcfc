//! Tells whether a question-answering model computes, or has only seen that number.
