//! The content-addressed store. It knows only bytes.
