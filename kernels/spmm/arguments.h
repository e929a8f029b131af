// What the host gives every variant of the kernel.
#pragma once

#include <stdint.h>

// The host builds one binary for each element type.
#ifndef ELEMENT
#define ELEMENT float
#define SUM float
#define RESULT float
#define COMPLEX 0
#endif

// What may change between computes. Columns and pitches count scalars, of which a complex number has two.
struct SpmmArguments {
    uint32_t columns;
    uint32_t bPitch, inputPitch;  // an input pitch of 0 broadcasts one row
    uint32_t readsInput, conjugatesA, conjugatesB;
    float alpha[2], beta[2];
    int32_t wholeAlpha, wholeBeta;  // for int8
};
