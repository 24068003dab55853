package measure

// A Series is a list of x, y pairs.
type Series [][2]float64

// Fit returns the line that fits by least squares. It needs two different x.
func (s Series) Fit() (slope, intercept float64) {
	var meanX, meanY, covariance, variance float64
	for _, xy := range s {
		meanX += xy[0] / float64(len(s))
		meanY += xy[1] / float64(len(s))
	}
	for _, xy := range s {
		covariance += (xy[0] - meanX) * (xy[1] - meanY)
		variance += (xy[0] - meanX) * (xy[0] - meanX)
	}
	slope = covariance / variance
	return slope, meanY - slope*meanX
}
