package local

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// S3Client reaches a system's store as any user's program would, from its [System.Env] alone.
func S3Client(env map[string]string) *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: new(env["DOCMILL_S3_ENDPOINT"]), UsePathStyle: true, Region: env["AWS_REGION"],
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: env["AWS_ACCESS_KEY_ID"], SecretAccessKey: env["AWS_SECRET_ACCESS_KEY"]}, nil
		}),
	})
}
