#pragma once

constexpr float kFactor = 2.0f;
enum Fault : unsigned { kNone, kWrongFactor, kWriteNothing, kCrash, kHang };
