//go:build slow

package compiler_test

func init() {
	mutations = 300
}
