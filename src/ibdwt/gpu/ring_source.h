// The opening of every program of the transform: an element, its arithmetic and its DFTs. cl/README.md has the order.
#pragma once

#include "ibdwt/gpu/source_text.h"
#include "ibdwt/tables/roots.h"

namespace nightjar {

// Entries for `fromTable`, of an element that is one part.
std::string defineTable(const char* name, const Part& part, const Table& table);

std::string defineWord(u32 wordBytes);

// What the arithmetic builds on, once in a program: cl/port/, and the slices of this field or those beside it.
std::string portText(Field field, u32 wordBytes = 4);

// One part as an element of its own.
std::string partText(const Part& part);

// For the column pass: the whole element, with its weights and the words that it is carried as.
std::string elementText(NumberType type, std::span<const Part> parts, u32 planePoints, bool longWords);

}  // namespace nightjar
