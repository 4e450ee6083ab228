package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/docmill/docmill/client"
	"github.com/docmill/docmill/task"
)

// transfers is how many uploads, and how many downloads, run at once.
const transfers = 8

// upload sends a file. A refusal concerns this file alone; an error ends the command.
func upload(ctx context.Context, api *client.Client, request task.Request, path string) (refusal *task.Error, err error) {
	_, err = persist(ctx, func() (task.Task, error) {
		file, err := os.Open(path)
		if err != nil {
			return task.Task{}, err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return task.Task{}, err
		}
		request.Size = info.Size()
		return api.Upload(ctx, request, filepath.Base(path), io.LimitReader(file, request.Size))
	})
	if isLocal(err) {
		return unreadable(err), nil
	}
	return asRefusal(err)
}

// asRefusal tells the refusal of one call from an error that every call would meet.
func asRefusal(err error) (*task.Error, error) {
	if problem, ok := errors.AsType[*client.Problem](err); ok && !problem.Temporary() && problem.Code != client.Unauthorized {
		return task.AsError(problem), nil
	}
	return nil, err
}
