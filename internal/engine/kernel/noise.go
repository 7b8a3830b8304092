package kernel

// Mix derives an independent random key from a key and a number (SplitMix64's finaliser).
// All noise is a function of such keys, so no result depends on the order of the work.
func Mix(key, n uint64) uint64 {
	x := key + (n+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

const (
	hashFirst  = 0x85ebca6b
	hashSecond = 0xc2b2ae35
) // MurmurHash3's multipliers

// Uniform returns the noise in [0, 1) that Draw uses for a row's key and a column's key.
func Uniform(rowKey, colKey uint32) float32 {
	x := (rowKey ^ colKey) * hashFirst
	x = (x ^ x>>15) * hashSecond
	return float32(x>>8) / (1 << 24)
}
