package notebook

import (
	"maps"
	"slices"
)

// A Notebook is Work as the browser stores it.
type Notebook struct {
	Work
	// Addresses holds the paths at which the lab was opened. They may name the student's directories, so files omit them.
	Addresses map[string]bool `json:"addresses"`
	// Handled holds the IDs of the offers that the student has accepted or declined.
	Handled map[string]bool `json:"handled"`
}

// An OpenRequest is a lab that is being opened, and all that the browser has stored.
type OpenRequest struct {
	Outline
	Address   string              `json:"address"`
	Notebooks map[string]Notebook `json:"notebooks"`
	Format1   Format1Store        `json:"format1"`
}

// An Opening says which notebook belongs to a lab.
type Opening struct {
	ID string `json:"id"`
	// Initial is the work to store under ID if nothing is stored there yet.
	Initial Work `json:"initial"`
	// Offers holds other work that may be this lab's, by notebook ID. Only the student can tell.
	Offers map[string]Work `json:"offers"`
}

// Open finds the lab's notebook: that of the same text and data, or of a revision with the same data at the same address.
// A similar lab at another address may be next week's homework, so its work is offered and never shared.
func Open(request OpenRequest) Opening {
	lab := request.Lab
	opening := Opening{
		ID:      hashText(request.Address + "\n" + lab.TextHash + lab.DataHash),
		Initial: request.Format1.migrateMatching(request.Outline),
		Offers:  map[string]Work{},
	}
	bestScore := 0.0
	for _, id := range slices.Sorted(maps.Keys(request.Notebooks)) {
		stored := request.Notebooks[id]
		isAtAddress := stored.Addresses[request.Address]
		isRevision := stored.Lab.IsRevisionOf(lab)
		if (isAtAddress || isRevision) && !stored.isEmpty() {
			opening.Offers[id] = stored.Work
		}
		score := stored.Lab.estimateSimilarity(lab)
		if isAtAddress {
			score++
		}
		isSameLab := stored.Lab.DataHash == lab.DataHash && (stored.Lab.TextHash == lab.TextHash || isAtAddress && isRevision)
		if isSameLab && score > bestScore {
			bestScore = score
			opening.ID = id
		}
	}
	delete(opening.Offers, opening.ID)

	claimed := []Work{}
	for _, stored := range request.Notebooks {
		claimed = append(claimed, stored.Work)
	}
	if _, exists := request.Notebooks[opening.ID]; !exists {
		claimed = append(claimed, opening.Initial)
	}
	unclaimed := request.Format1.migrateUnclaimed(claimed)
	if !unclaimed.isEmpty() {
		opening.Offers[format1OfferID] = unclaimed
	}
	return opening
}

func (w Work) isEmpty() bool { return len(w.Answers)+len(w.Results)+len(w.Pins) == 0 }
