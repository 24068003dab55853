module github.com/busyhour/busyhour

go 1.26
