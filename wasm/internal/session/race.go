package session

import (
	"example.com/fabialab/fabia"
	"example.com/fabialab/wasm/internal/state"
)

// openRace opens the main run of a race, checks that the rival can be opened, and gives both their lengths.
//
// Two runs with automatic lengths share the main run's. The exception is the paper's method, which needs several
// times as many steps as ours: it always has its own length, and shares that with NVIL.
func openRace(files *fileStore, mainSpec, rivalSpec state.RunSpec) (*activeRun, state.RunSpec, error) {
	main, err := openRun(files, mainSpec)
	if err != nil {
		return nil, rivalSpec, err
	}
	rival, err := openRun(files, rivalSpec)
	if err != nil {
		return nil, rivalSpec, err
	}
	mainConfig := mainSpec.Config
	rivalConfig := rivalSpec.Config
	hasSameDefault := rivalConfig.Method == mainConfig.Method && rivalConfig.Batch == mainConfig.Batch
	switch {
	case rivalConfig.Steps != 0 || hasSameDefault:
	case mainConfig.Method == fabia.FABIA2017 && rivalConfig.Method == fabia.FABIA:
	case mainConfig.Method == fabia.FABIA2017 || rivalConfig.Method != fabia.FABIA2017:
		rivalSpec.Config.Steps = main.player.PlannedSteps()
	case mainConfig.Method == fabia.NVIL && mainConfig.Steps == 0:
		mainSpec.Config.Steps = rival.player.PlannedSteps()
		main, err = openRun(files, mainSpec)
	}
	return main, rivalSpec, err
}
