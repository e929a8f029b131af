void product() { AscendC::Mmad(); }
