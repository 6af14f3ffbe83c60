// What Rust's standard library takes from Microsoft's static runtime, and MinGW's lacks.

// Part of the type of a panic. Unwinding compares only the name beside it.
const void *const type_info_table __asm__("??_7type_info@@6B@") = 0;

// Every object that uses floating point refers to it.
int _fltused;
