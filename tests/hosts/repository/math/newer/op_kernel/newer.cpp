void newer() {}
