//! Result tables, as Polars frames with canonical bytes.
