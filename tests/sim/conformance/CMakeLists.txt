hotfire_test(conformance . hotfire::world hotfire::live)
