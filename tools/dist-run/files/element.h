// Element types as files spell them, and their values as numbers.
#ifndef DIST_TOOLS_DIST_RUN_FILES_ELEMENT_H
#define DIST_TOOLS_DIST_RUN_FILES_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum ElementClass {
  ELEMENT_FLOAT,
  ELEMENT_BFLOAT,
  ELEMENT_SIGNED,
  ELEMENT_UNSIGNED,
  ELEMENT_BOOL
} ElementClass;

// There is one of these for each type, so compare their addresses.
typedef struct Element {
  const char *name; // in MLIR
  const char *npy_code;
  const char *numpy_name;
  const char *safetensors_name;
  ElementClass class;
  size_t size;
} Element;

// Each returns NULL for a type that Dist does not have.
const Element *element_named(const char *name);
const Element *element_from_npy(const char *code);
const Element *element_from_safetensors(const char *name);

bool element_is_float(const Element *element);

// Floats only. Storing rounds to the nearest value, ties to even.
double element_load_float(const Element *element, const void *address);
void element_store_float(const Element *element, double value, void *address);

// Integers and booleans only. Storing wraps.
int64_t element_load_integer(const Element *element, const void *address);
void element_store_integer(const Element *element, int64_t value, void *address);

typedef enum Conversion {
  CONVERSION_EXACT,   // every value stays what it is
  CONVERSION_CAST,    // the user must ask for it
  CONVERSION_REFUSED, // whoever wants it has made a mistake
} Conversion;

Conversion element_conversion(const Element *from, const Element *to);

// For a conversion that is not refused. False if a finite value is beyond the range of `to`: it has
// then become an infinity, or has wrapped.
bool element_convert(const Element *from, const void *values, int64_t count, const Element *to,
                     void *out_values);

#endif
