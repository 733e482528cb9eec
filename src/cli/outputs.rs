//! The flags that choose reports and gates.
