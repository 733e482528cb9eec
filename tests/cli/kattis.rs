//! kattis
